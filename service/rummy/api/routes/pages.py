from flask_smorest import Blueprint

blueprint = Blueprint("pages", __name__)
