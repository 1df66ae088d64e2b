from flask_smorest import Blueprint

blueprint = Blueprint("disputes", __name__)
